"""The gateway's plain JSON form: shapes only."""
