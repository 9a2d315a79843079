"""From a tray and the controls' values to what the page shows and downloads."""
