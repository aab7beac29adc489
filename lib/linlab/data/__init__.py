"""The load stage: files in, one `Dataset` out."""
