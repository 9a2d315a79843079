"""The facelab app. Run `python app.py` and open the address that it prints."""

from facelab.ui import build_app, launch

demo = build_app()

if __name__ == "__main__":
    launch(demo)
