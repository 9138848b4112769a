"""What the link and the server both know of a review's messages."""

REVIEW_COMMAND = "deskmate.review"
ACTIONS, COMMAND = "textDocument/codeAction", "workspace/executeCommand"
LIST, ACCEPT, REJECT, DECIDE = "deskmate/review", "deskmate/accept", "deskmate/reject", "deskmate/decide"
REQUESTS = (ACTIONS, COMMAND, LIST, ACCEPT, REJECT, DECIDE)
