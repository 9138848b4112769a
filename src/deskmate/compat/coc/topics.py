"""What can be subscribed to. A topic is an event's name, a fixed resource's URI, or a document's absolute path."""

DIAGNOSTICS_CHANGED = "coc/diagnostics_changed"
DOCUMENT_CHANGED = "coc/document_changed"
DOCUMENT_SAVED = "coc/document_saved"
FOLDERS_CHANGED = "coc/workspace_folders_changed"
EDITOR_CHANGED = "coc/editor_state_changed"
SERVICE_CHANGED = "coc/service_state_changed"
EVENTS = (DIAGNOSTICS_CHANGED, DOCUMENT_CHANGED, DOCUMENT_SAVED, FOLDERS_CHANGED, EDITOR_CHANGED, SERVICE_CHANGED)

DIAGNOSTICS = "coc://diagnostics"
SERVICES = "coc://services"
WORKSPACE = "coc://workspace"
DOCUMENTS = "coc://documents/"  # the start of each document's URI

LISTING = "resources/list"  # which documents are open
