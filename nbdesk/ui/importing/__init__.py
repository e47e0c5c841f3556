"""The preview before an import."""
