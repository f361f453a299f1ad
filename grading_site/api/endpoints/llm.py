"""The language model: an admin's connection to it, and a teacher's switch for an exam."""

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.accounts.access import signed_in_admin
from grading_site.api.serializers import Serializer, TextField, serializer_for
from grading_site.api.viewsets import NO_CONTENT, ViewSet
from grading_site.exams.access import taught_exam
from grading_site.grading.careful import consent
from grading_site.llm.connection import current_endpoint, remove_connection, save_connection
from termsim_engine.chat import MAX_PARALLEL, MAX_TIMEOUT, Endpoint


class DestinationSerializer(Serializer):
    url = TextField(max_length=300)
    model = TextField(max_length=200)


class ConnectionSerializer(DestinationSerializer):
    """`key` is never returned. Left out, it stays as it was, unless `url` changes."""

    key = TextField(max_length=2000, write_only=True, default="")
    parallel = serializers.IntegerField(min_value=1, max_value=MAX_PARALLEL, default=Endpoint.parallel)
    timeout = serializers.IntegerField(min_value=1, max_value=MAX_TIMEOUT, default=Endpoint.timeout)


class ExamLlmSerializer(Serializer):
    """`destination` is the site's model, or null. Turning it on must quote that, so that nothing is sent unseen."""

    on = serializers.BooleanField()
    destination = DestinationSerializer(allow_null=True)
    expected = serializer_for(consent.ExpectedUse)()
    fallbacks = serializer_for(consent.Fallback)(many=True)


class ConnectionViewSet(ViewSet):
    @extend_schema(responses=ConnectionSerializer)
    @action(detail=False, url_path="language-model")
    def connection(self, request: Request) -> Response:
        """Read which language model the site has."""
        signed_in_admin(request)
        if not (endpoint := current_endpoint()):
            raise Http404
        return Response(ConnectionSerializer(endpoint).data)

    @extend_schema(request=ConnectionSerializer, responses=NO_CONTENT)
    @connection.mapping.put
    def set_up(self, request: Request) -> Response:
        """Set up the language model."""
        signed_in_admin(request)
        save_connection(**self.body(ConnectionSerializer))
        return Response(status=204)

    @extend_schema(responses=NO_CONTENT)
    @connection.mapping.delete
    def remove(self, request: Request) -> Response:
        """Remove the language model."""
        signed_in_admin(request)
        remove_connection()
        return Response(status=204)


class ExamLlmViewSet(ViewSet):
    lookup_url_kwarg = "exam_id"

    @extend_schema(responses=ExamLlmSerializer)
    @action(detail=True, url_path="language-model")
    def switch(self, request: Request, exam_id: int) -> Response:
        """Read whether an exam uses the language model, and the use to expect."""
        exam = taught_exam(self.user, exam_id)
        state = {
            "on": consent.is_on(exam),
            "destination": current_endpoint(),
            "expected": consent.expected_use(exam),
            "fallbacks": consent.fallbacks(exam),
        }
        return Response(ExamLlmSerializer(state).data)

    @extend_schema(request=DestinationSerializer, responses=NO_CONTENT)
    @switch.mapping.put
    def turn_on(self, request: Request, exam_id: int) -> Response:
        """Send an exam's open answers to the language model, or try again those that failed."""
        consent.turn_on(taught_exam(self.user, exam_id), teacher=self.user, **self.body(DestinationSerializer))
        return Response(status=204)

    @extend_schema(responses=NO_CONTENT)
    @switch.mapping.delete
    def turn_off(self, request: Request, exam_id: int) -> Response:
        """Stop using the language model for an exam."""
        consent.turn_off(taught_exam(self.user, exam_id))
        return Response(status=204)
