"""How well a model does on messages that it has not seen. Rules play no part in any of it."""
