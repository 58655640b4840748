"""Image files, pretrained backbones and their features."""
