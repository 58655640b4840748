"""What the study's stages share. Nothing here imports torch."""
