"""The tabs. Each is a few panels and actions, all of them functions of a `Scene`."""

from facelab.ui.tabs import detection, jobs, landmarks, morph, nose, pca, transform, video

TABS = (
    detection.TAB,
    nose.TAB,
    landmarks.TAB,
    video.TAB,
    morph.TAB,
    transform.TAB,
    pca.TAB,
    jobs.STIMULI,
    jobs.BATCH,
)
