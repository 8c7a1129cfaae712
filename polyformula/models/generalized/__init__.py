"""Generalized linear models: `glm`, its families, its summary and its analysis of deviance."""
