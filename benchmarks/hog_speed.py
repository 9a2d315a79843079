"""Time the HOG detectors beside dlib's, at the same smallest face. Needs `pip install dlib-bin`."""

from functools import partial

import cv2
import dlib
from timing import report

import facelab
from facelab.ui.photos import HOPPER

if __name__ == "__main__":
    photo = cv2.resize(facelab.read_image(HOPPER)[:384], (640, 480))
    peer = dlib.get_frontal_face_detector()
    for min_face, doublings in ((80, 0), (40, 1)):  # dlib's window is 80 px.
        theirs = report(f"dlib, faces from {min_face} px", partial(peer, photo, doublings), 30)
        for model in ("hog-svm", "hog-mlp"):
            ours = report(f"  {model}", partial(facelab.detect, photo, model, None, min_face), 30)
            print(f"    {theirs / ours:.1f} times as fast")
