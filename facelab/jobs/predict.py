"""The competition CSV."""

from facelab.jobs._job import Job, Request
from facelab.models.keypoints import MODEL
from facelab.models.keypoints.competition import predict_list


def run(request: Request) -> None:
    """Place points in the boxes of a dlib list, and write the competition CSV Id,Predicted."""
    [image_list], output = request.given, request.output.file("predicted.csv")
    request.protect([], [output])
    predict_list(
        image_list,
        output,
        request[MODEL],
        progress=lambda i: request.progress(i, "Placing", len(i)),
    )
    request.written(output)


JOB = Job("predict", run, "list", [MODEL], "The .csv file to write.", hosted=False)
