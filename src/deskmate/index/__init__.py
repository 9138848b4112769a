"""Text search over the disk and unsaved buffers, and the index that narrows it."""
