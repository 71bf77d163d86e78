"""Scores a Spark DataFrame with an inferloom pipeline. See docs/guides/spark.md."""

from .transformer import InferloomTransformer

__all__ = ["InferloomTransformer"]
