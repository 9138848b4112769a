"""What each file shows to the others, so that the check of an edit can tell which of them it can reach."""
