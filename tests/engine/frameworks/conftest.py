from tests.support.scripts import scripts

__all__ = ["scripts"]
