"""The workspace's addresses."""

from django.contrib.auth.views import LogoutView
from django.urls import path

from annotation.views.workspace import entry

app_name = "workspace"
urlpatterns = [
    path("", entry.sign_in, name="home"),
    path("sign-in/", entry.sign_in, name="sign_in"),
    path("sign-in/<slug:token>/", entry.sign_in_link, name="sign_in_link"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("welcome/<slug:token>/", entry.first_account, name="first_account"),
]
