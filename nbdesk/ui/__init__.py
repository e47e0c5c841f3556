"""The widgets. They show what the controller holds, and do no statistics."""
