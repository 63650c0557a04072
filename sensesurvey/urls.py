"""Every address."""

from django.urls import URLPattern, URLResolver, include, path

from sensesurvey.health import healthz

urlpatterns: list[URLPattern | URLResolver] = [
    path("healthz", healthz, name="healthz"),
    path("", include("annotation.views.survey.urls")),
    path("api/v1/", include("annotation.api.urls")),
    path("", include("annotation.views.workspace.urls")),
]
