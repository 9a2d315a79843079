"""How much of their members' fine detail the means keep, beside WebMorph's."""

import sys
from pathlib import Path

import numpy as np

import facelab
from facelab import Portrait
from facelab.ops.texture import face_detail


def detail(portrait: Portrait) -> float:
    return face_detail(portrait.image, portrait.points, portrait.template)


if __name__ == "__main__":
    london = Path(sys.argv[1], "london")
    for pattern, side in (
        ("composite/*_03.jpg", 1350),
        ("neutral/*.jpg", 675),
        ("[ns]*/*.jpg", 675),
    ):
        members = [Portrait.open(p, model="accurate") for p in sorted(london.glob(pattern))]
        means = {
            name: facelab.average(members, size=(side, side), texture=texture)
            for name, texture in (("plain", False), ("with texture", True))
        }
        if pattern.startswith("composite"):
            means["WebMorph"] = Portrait.open(london / "composite/f_white.jpg")
        own = np.mean([detail(member) for member in members])
        kept = (f"{name} {detail(mean) / own:.2f}" for name, mean in means.items())
        print(f"{len(members)} faces at {side} px: {', '.join(kept)}")
