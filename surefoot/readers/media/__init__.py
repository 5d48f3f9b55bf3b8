"""Pictures, sound and video, read by a model or by the optional OCR and Whisper."""
