"""Masking credentials in content. A mask is as long as what it hides, so every offset and column stays true.

Whatever is sent to an agent passes through `mask_json`. That cannot know half a token, so code that cuts a line uses
`masked_slice`, and code that matches an agent's text against a file uses `Text.masked`.
"""

from deskmate.masking.masks import (
    find_secrets,
    mask,
    mask_json,
    masked_slice,
    may_hold_secret,
    remember_keys,
    with_masks,
)

__all__ = ["find_secrets", "mask", "mask_json", "masked_slice", "may_hold_secret", "remember_keys", "with_masks"]
