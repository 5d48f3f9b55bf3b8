"""Pictures, sound and video, read by a model or by the optional OCR and Whisper."""

from surefoot.network import silence_onnx_runtime

silence_onnx_runtime()
