"""The machinery of translation: kinds, names, scopes and gaps. It knows no R function."""
