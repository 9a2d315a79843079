FROM python:3.14-slim
WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt && useradd --create-home --uid 1000 facelab
COPY app.py LICENSE ./
COPY facelab facelab
COPY checkpoints checkpoints
USER facelab
# Inside the container. `docker run -p` decides who can reach it.
ENV GRADIO_SERVER_NAME=0.0.0.0 PYTHONUNBUFFERED=1
EXPOSE 7860
CMD ["python", "app.py"]
