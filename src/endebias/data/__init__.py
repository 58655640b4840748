"""From files, as users save them, to features."""

BACKBONE = "facebook/dinov2-small"  # for images, unless users name another
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # for prose
