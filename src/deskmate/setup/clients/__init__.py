"""The agents whose set-up also installs hooks and approves the read-only tools."""
