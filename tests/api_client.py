"""Calling the API as one user."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from grading_site.api.tokens import create_token


class Api:
    def __init__(self, user=None, token=None):
        self.client = Client(headers={"authorization": f"Bearer {token or create_token(user, name='测试')}"})

    def __call__(self, method, path, body=None, status=200):
        options = {"data": body, "content_type": "application/json"} if body is not None else {}
        response = getattr(self.client, method)(f"/api/{path}", **options)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def upload(self, path, name, data, status=202):
        response = self.client.post(f"/api/{path}", {"file": SimpleUploadedFile(name, data)})
        assert response.status_code == status, response.content
        return response.json()
