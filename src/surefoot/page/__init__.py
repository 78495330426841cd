"""Seeing, locating, acting and settling. The scripts that run in the page are in js/."""
