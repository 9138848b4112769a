"""Git, through the `git` command. Paths that leave this package have passed the policy."""
