"""Schedules and chains."""
