"""What jobs run in worker processes. No Qt, so that a worker starts quickly."""
