"""The Django app, and steps on Django's database that take effect exactly once.

Put "sagadsl.django" in INSTALLED_APPS. `apps.py` says what that does.
"""

from sagadsl.django.steps import atomic

__all__ = ["atomic"]
