"""What happens when Django starts: the library is configured, and every app's `sagas` module is imported."""

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules

from sagadsl.django.options import apply_settings


class SagadslConfig(AppConfig):
    name = "sagadsl.django"
    label = "sagadsl"
    verbose_name = "Sagas"

    def ready(self) -> None:
        apply_settings()
        autodiscover_modules("sagas")
