"""One's own account, and an admin's work on other people's."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts import access, lockouts, users
from grading_site.accounts.models import User
from grading_site.api.models import Token
from grading_site.api.serializers import ModelSerializer, Serializer, TextField
from grading_site.api.tokens import revoke_token
from grading_site.api.viewsets import NO_CONTENT, ViewSet


class AccountSerializer(ModelSerializer):
    active = serializers.BooleanField(source="is_active")

    class Meta:
        model = User
        fields = ["id", "username", "name", "role", "active"]


class CredentialsSerializer(Serializer):
    account = AccountSerializer(source="*")
    first_password = TextField(allow_null=True)


class NewTeacherSerializer(Serializer):
    username = TextField()
    name = TextField()
    admin = serializers.BooleanField(default=False)


class TeacherChangeSerializer(Serializer):
    admin = serializers.BooleanField(required=False)
    active = serializers.BooleanField(required=False)


class MeViewSet(ViewSet):
    @extend_schema(responses=AccountSerializer)
    @action(detail=False)
    def me(self, request: Request) -> Response:
        """Read my account."""
        return Response(AccountSerializer(self.user).data)

    @extend_schema(responses=NO_CONTENT)
    @action(["delete"], detail=False, url_path="me/token")
    def token(self, request: Request) -> Response:
        """Revoke this token."""
        assert isinstance(request.auth, Token)
        revoke_token(request.auth)
        return Response(status=204)


class TeacherViewSet(ViewSet):
    lookup_url_kwarg = "user_id"
    serializer_class = AccountSerializer

    def list(self, request: Request) -> Response:
        """List teachers."""
        access.signed_in_admin(request)
        return self.page(AccountSerializer, access.all_teachers())

    @extend_schema(request=NewTeacherSerializer, responses=CredentialsSerializer)
    def create(self, request: Request) -> Response:
        """Create a teacher."""
        teacher = users.create_teacher(by=self.admin, **self.body(NewTeacherSerializer))
        return Response(CredentialsSerializer(teacher).data, status=201)

    @extend_schema(request=TeacherChangeSerializer)
    def partial_update(self, request: Request, user_id: int) -> Response:
        """Change a teacher."""
        access.signed_in_admin(request)
        teacher = get_object_or_404(access.all_teachers(), pk=user_id)
        users.change_teacher(teacher, **self.body(TeacherChangeSerializer))
        teacher.refresh_from_db()
        return Response(AccountSerializer(teacher).data)


class UserViewSet(ViewSet):
    lookup_url_kwarg = "user_id"

    @extend_schema(request=None, responses=CredentialsSerializer)
    @action(["post"], detail=True)
    def reset(self, request: Request, user_id: int) -> Response:
        """Reset an account's password."""
        account = access.administered_account(self.admin, user_id)
        users.reset_password(account)
        return Response(CredentialsSerializer(account).data)

    @extend_schema(request=None, responses=NO_CONTENT)
    @action(["post"], detail=True)
    def unlock(self, request: Request, user_id: int) -> Response:
        """Unlock an account after too many wrong passwords."""
        lockouts.unlock(access.administered_account(self.admin, user_id))
        return Response(status=204)
