"""Reading and writing images, point files and video."""
