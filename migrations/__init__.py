"""Alembic's scripts, as a package so that an installed copy finds them."""
