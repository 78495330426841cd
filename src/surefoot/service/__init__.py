"""Flows as a service: a queue, workers with warm browsers, schedules, chains and an inbox. See `service.Service`."""
