"""Tables and image folders as users save them."""

BACKBONE = "timm/resnet50.a1_in1k"  # for images, unless users name another
