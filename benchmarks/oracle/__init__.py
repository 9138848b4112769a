"""Seeded refactors of released projects, judged by each project's own compiler and tests. See docs/performance.md."""
