"""Text search over the disk and unsaved buffers."""
