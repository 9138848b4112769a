"""Questions about the code as a whole: targets, usages, the hierarchy and diagnostics."""
