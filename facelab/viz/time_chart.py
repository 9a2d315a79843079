"""A video's faces over time. Importing this loads matplotlib."""

import numpy as np

from facelab.core.arrays import Image
from facelab.models.timeline import Timeline
from facelab.viz.plots import new_chart, rendered

MOST_FACES = 4
LONGEST_STEP = 0.5  # seconds. A line breaks where a face was gone for longer.


def time_chart(timeline: Timeline) -> Image:
    figure, (eyes, mouth, pose, visible) = new_chart(4, width=5, height=2.5)
    blinks = timeline.blinks()
    for place, (number, own) in enumerate([*timeline.measures().items()][:MOST_FACES]):
        gaps = np.nonzero(np.diff(own["seconds"]) > LONGEST_STEP)[0] + 1
        own = {name: np.insert(values, gaps, np.nan) for name, values in own.items()}
        seconds, colour, count = own["seconds"], f"C{place}", len(blinks[number])
        label = f"face {number}: {count} blink{'s' * (count != 1)}"
        eyes.plot(seconds, (own["left_eye"] + own["right_eye"]) / 2, colour, label=label)
        eyes.plot(blinks[number], [0.01] * count, "^", color=colour)
        mouth.plot(seconds, own["mouth"], colour)
        visible.plot(seconds, 100 * own["visible"], colour)
        for angle, style in (("yaw", "-"), ("pitch", "--"), ("roll", ":")):
            pose.plot(seconds, own[angle], style, color=colour, label=None if place else angle)
    for panel, title in ((eyes, "Eyes"), (mouth, "Mouth")):
        panel.set(title=f"{title}: height over width", ylim=(0, max(0.5, panel.get_ylim()[1])))
    pose.set(title="Head pose (degrees)", xlabel="seconds")
    visible.set(title="Points in sight (%)", xlabel="seconds", ylim=(0, 104))
    if blinks:
        eyes.legend(fontsize="small", ncols=2)
        pose.legend(fontsize="small", ncols=3)
    return rendered(figure)
