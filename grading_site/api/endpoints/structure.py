"""A paper's sections and materials."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.api.serializers import IdField, ModelSerializer, Serializer, TextField
from grading_site.api.viewsets import ViewSet
from grading_site.exams import access, materials, moving, sections
from grading_site.exams.models import Material


class SectionSerializer(Serializer):
    """With `choose`, only that many of its main questions count: the first that a student answered."""

    id = serializers.IntegerField(read_only=True)
    position = serializers.IntegerField(read_only=True)
    heading = TextField()
    instruction = TextField(default="")
    choose = serializers.IntegerField(default=None, allow_null=True)
    restarts_numbering = serializers.BooleanField(default=False)


class MaterialSerializer(ModelSerializer):
    """A passage above the questions that share it. Under a `compound` one they are the parts of one question."""

    section_id = serializers.IntegerField(allow_null=True)

    class Meta:
        model = Material
        fields = ["id", "section_id", "html", "text", "compound", "version"]


class NewMaterialSerializer(Serializer):
    html = TextField()
    compound = serializers.BooleanField(default=False)
    section_id = IdField(default=None, allow_null=True, help_text="The last section, unless this is given.")


class MaterialRevisionSerializer(Serializer):
    """`version` is the one that this was made from. If someone has changed the material since: 409."""

    version = IdField(source="based_on")
    html = TextField()
    compound = serializers.BooleanField()


class StepSerializer(Serializer):
    direction = serializers.ChoiceField(["up", "down"])

    def validate(self, attrs: dict[str, Any]) -> dict[str, bool]:
        return {"down": attrs["direction"] == "down"}


class ExamSectionViewSet(ViewSet):
    serializer_class = SectionSerializer

    def list(self, request: Request, exam_id: int) -> Response:
        """List sections."""
        return self.page(SectionSerializer, access.taught_exam(self.user, exam_id).sections.all())

    def create(self, request: Request, exam_id: int) -> Response:
        """Add a section at the end of the paper."""
        section = sections.add_section(access.taught_exam(self.user, exam_id), **self.body(SectionSerializer))
        return Response(SectionSerializer(section).data, status=201)


class SectionViewSet(ViewSet):
    lookup_url_kwarg = "section_id"
    serializer_class = SectionSerializer

    def retrieve(self, request: Request, section_id: int) -> Response:
        """Read a section."""
        return Response(SectionSerializer(access.taught_section(self.user, section_id)).data)

    def partial_update(self, request: Request, section_id: int) -> Response:
        """Change a section."""
        section = access.taught_section(self.user, section_id)
        kept = {name: getattr(section, name) for name in ("heading", "instruction", "choose", "restarts_numbering")}
        sections.change_section(section, **kept | self.body(SectionSerializer, partial=True))
        return self.retrieve(request, section_id)

    def destroy(self, request: Request, section_id: int) -> Response:
        """Remove a section's heading. Its questions join the section before it."""
        sections.remove_section(access.taught_section(self.user, section_id))
        return Response(status=204)

    @extend_schema(request=StepSerializer)
    @action(["post"], detail=True)
    def move(self, request: Request, section_id: int) -> Response:
        """Move a section one place, with its questions."""
        moving.step_section(access.taught_section(self.user, section_id), **self.body(StepSerializer))
        return self.retrieve(request, section_id)


class ExamMaterialViewSet(ViewSet):
    serializer_class = MaterialSerializer

    def list(self, request: Request, exam_id: int) -> Response:
        """List materials."""
        return self.page(MaterialSerializer, access.taught_exam(self.user, exam_id).materials.filter(removed_at=None))

    @extend_schema(request=NewMaterialSerializer)
    def create(self, request: Request, exam_id: int) -> Response:
        """Add a material."""
        exam, given = access.taught_exam(self.user, exam_id), self.body(NewMaterialSerializer)
        section = get_object_or_404(exam.sections, pk=pk) if (pk := given.pop("section_id")) else None
        material = materials.add_material(exam, **given, section=section, author=self.user)
        return Response(MaterialSerializer(material).data, status=201)


class MaterialViewSet(ViewSet):
    lookup_url_kwarg = "material_id"
    serializer_class = MaterialSerializer

    def retrieve(self, request: Request, material_id: int) -> Response:
        """Read a material."""
        return Response(MaterialSerializer(access.taught_material(self.user, material_id)).data)

    @extend_schema(request=MaterialRevisionSerializer)
    def update(self, request: Request, material_id: int) -> Response:
        """Revise a material, and regrade its questions."""
        material = access.taught_material(self.user, material_id)
        materials.change_material(material, **self.body(MaterialRevisionSerializer), author=self.user)
        return self.retrieve(request, material_id)

    def destroy(self, request: Request, material_id: int) -> Response:
        """Remove a material with its questions. Restoring one of them brings it back."""
        materials.remove_material(access.taught_material(self.user, material_id))
        return Response(status=204)

    @extend_schema(request=StepSerializer)
    @action(["post"], detail=True)
    def move(self, request: Request, material_id: int) -> Response:
        """Move a material one place, with its questions."""
        moving.step_material(access.taught_material(self.user, material_id), **self.body(StepSerializer))
        return self.retrieve(request, material_id)
