"""From files, as users save them, to features."""

BACKBONE = "timm/resnet50.a1_in1k"  # for images, unless users name another
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # for prose
