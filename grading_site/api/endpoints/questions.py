"""Questions, with their keys and rubrics."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site import richtext
from grading_site.api.endpoints.courses import DeletedFilter
from grading_site.api.endpoints.exams import picture_ids
from grading_site.api.endpoints.structure import StepSerializer
from grading_site.api.serializers import (
    FileSerializer,
    IdField,
    JobSerializer,
    ModelSerializer,
    PointsField,
    Serializer,
    TextField,
    serializer_for,
)
from grading_site.api.viewsets import ViewSet
from grading_site.exams import access, moving, questions
from grading_site.exams.attachments import attach_picture
from grading_site.exams.models import Exam, Material, Question, Section
from grading_site.exams.specs import check_spec
from grading_site.files.pictures import read_picture
from grading_site.files.specs import standard_text, to_spec
from grading_site.files.values import PaperQuestion
from grading_site.grading.rubrics import trials
from grading_site.grading.rubrics.previews import Preview, run_preview, save_rubric, start_preview
from grading_site.jobs.access import own_job
from termsim_engine.scoring import rubric
from termsim_engine.scoring.drafting import RubricWarning, rubric_warnings

MAX_CHARS = 10_000


class QuestionSerializer(ModelSerializer):
    """`label` is its number within its section, such as 21（2）; `full_label` is unique in the paper.

    `version` grows with each change of `spec`.
    """

    section_id = serializers.IntegerField(allow_null=True)
    material_id = serializers.IntegerField(allow_null=True)
    version = serializers.IntegerField(source="rubric.number")
    spec = serializer_for(rubric.Question)(source="rubric.spec")
    explanation = TextField(source="rubric.explanation")
    picture_ids = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()
    objectives = serializers.ListField(child=TextField())
    topics = serializers.ListField(child=TextField())

    class Meta:
        model = Question
        fields = ["id", "position", "label", "full_label", "section_id", "material_id"]
        fields += ["version", "spec", "explanation", "picture_ids", "warnings", "objectives", "topics"]

    def get_picture_ids(self, question: Question) -> list[int]:
        return picture_ids(question.rubric.spec.html.joined, question, self.context)

    def get_warnings(self, question: Question) -> list[RubricWarning]:
        return list(rubric_warnings(question.rubric.spec))


class WrittenQuestionSerializer(Serializer):
    prompt = TextField(max_length=MAX_CHARS)
    max_score = PointsField()
    type = EnumField(rubric.QuestionType, default=rubric.QuestionType.OPEN)
    reference = TextField(
        max_length=MAX_CHARS,
        default="",
        help_text="A standard answer, whose scoring points are drafted, or a key: `AC`, `true`, or a blank a line.",
    )
    options = serializers.ListField(child=TextField(max_length=MAX_CHARS), default=list)


class PlaceSerializer(Serializer):
    section_id = IdField(required=False, allow_null=True)
    material_id = IdField(required=False, allow_null=True, help_text="It decides the section too.")
    label = TextField(required=False, help_text="Empty to number it in turn.")  # type: ignore[assignment]


class NewQuestionSerializer(WrittenQuestionSerializer, PlaceSerializer):
    """Whatever `html` gives takes the place of the plain text. The question goes last in its material or section."""

    prompt = TextField(max_length=MAX_CHARS, required=False)
    html = serializer_for(rubric.Html)(default=rubric.Html)
    explanation = TextField(default="")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        html = attrs["html"]
        if html.prompt:
            attrs["prompt"] = _text_of(html.prompt)
        elif "prompt" not in attrs:
            raise serializers.ValidationError({"prompt": self.error_messages["required"]})
        if html.options:
            attrs["options"] = [_text_of(option) for option in html.options]
        if html.standard_answers:
            answers = tuple(rubric.StandardAnswer(text=_text_of(each), points=()) for each in html.standard_answers)
            attrs["reference"] = standard_text(rubric.Rubric(standard_answers=answers))
        return attrs


class QuestionMoveSerializer(PlaceSerializer):
    """In another section or material it goes last, unless `position` says where."""

    position = IdField(required=False)


class RevisionSerializer(Serializer):
    """`version` is the one that this was made from. If someone has changed the question since: 409."""

    version = IdField(source="based_on")
    spec = serializer_for(rubric.Question)()


class PreviewJobSerializer(JobSerializer):
    result_type = Preview
    result = serializer_for(Preview)(allow_null=True)


class NewTrialSerializer(Serializer):
    """Without `text`, it tries a copied question, a keyword list and a negated answer. `spec` need not be saved."""

    text = TextField(required=False)
    spec = serializer_for(rubric.Question)(required=False)


class TrialJobSerializer(JobSerializer):
    result_type = list[trials.Trial]
    result = serializers.ListField(child=serializer_for(trials.Trial)(), allow_null=True)


def drafted_spec(given: dict[str, Any]) -> rubric.Question:
    """The spec of a question that `WrittenQuestionSerializer` has read."""
    # Before drafting, which divides the points.
    check_spec(rubric.Question(type=given["type"], prompt=given["prompt"], max_score=given["max_score"]))
    written = PaperQuestion(
        type=given["type"],
        prompt=given["prompt"],
        reference=given["reference"],
        options=tuple(given["options"]),
        html=given.get("html", rubric.Html()),
    )
    return to_spec(written, given["max_score"])


def _text_of(html: str) -> str:
    return richtext.to_text(richtext.clean(html))


def _parent(exam: Exam, given: dict[str, Any]) -> Material | Section | None:
    if pk := given.get("material_id"):
        return get_object_or_404(exam.materials, pk=pk, removed_at=None)
    return get_object_or_404(exam.sections, pk=pk) if (pk := given.get("section_id")) else None


class ExamQuestionViewSet(ViewSet):
    serializer_class = QuestionSerializer

    @extend_schema(parameters=[DeletedFilter])
    def list(self, request: Request, exam_id: int) -> Response:
        """List questions."""
        found = access.taught_exam(self.user, exam_id).questions.select_related("current_rubric")
        return self.page(QuestionSerializer, found.filter(removed_at__isnull=not self.query(DeletedFilter)["deleted"]))

    @extend_schema(request=NewQuestionSerializer)
    def create(self, request: Request, exam_id: int) -> Response:
        """Add a question."""
        exam, given = access.taught_exam(self.user, exam_id), self.body(NewQuestionSerializer)
        question = questions.add_question(
            exam,
            drafted_spec(given),
            author=self.user,
            explanation=given["explanation"],
            label=given.get("label", ""),
            under=_parent(exam, given),
        )
        return Response(QuestionSerializer(question).data, status=201)


class QuestionViewSet(ViewSet):
    lookup_url_kwarg = "question_id"
    serializer_class = QuestionSerializer

    def retrieve(self, request: Request, question_id: int) -> Response:
        """Read a question."""
        return Response(QuestionSerializer(access.taught_question(self.user, question_id)).data)

    @extend_schema(request=RevisionSerializer)
    def update(self, request: Request, question_id: int) -> Response:
        """Revise a question, and regrade."""
        save_rubric(access.taught_question(self.user, question_id), **self.body(RevisionSerializer), teacher=self.user)
        return self.retrieve(request, question_id)

    @extend_schema(request=QuestionMoveSerializer)
    def partial_update(self, request: Request, question_id: int) -> Response:
        """Move or label a question."""
        question, given = access.taught_question(self.user, question_id), self.body(QuestionMoveSerializer)
        stays = given.get("section_id", question.section_id) == question.section_id
        place = {"section_id": question.section_id, "material_id": question.material_id if stays else None} | given
        with transaction.atomic():
            if given.keys() - {"position"}:
                under, label = _parent(question.exam, place), given.get("label", question.custom_label)
                questions.place_question(question, under=under, label=label, author=self.user)
            if "position" in given:
                moving.move_question(question, to=given["position"])
        return self.retrieve(request, question_id)

    def destroy(self, request: Request, question_id: int) -> Response:
        """Remove a question."""
        questions.remove_question(access.taught_question(self.user, question_id))
        return Response(status=204)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def restore(self, request: Request, question_id: int) -> Response:
        """Restore a removed question."""
        questions.restore_question(access.removed_question(self.user, question_id))
        return self.retrieve(request, question_id)

    @extend_schema(request=StepSerializer)
    @action(["post"], detail=True)
    def move(self, request: Request, question_id: int) -> Response:
        """Move a question one place, which may be past a heading."""
        moving.step_question(access.taught_question(self.user, question_id), **self.body(StepSerializer))
        return self.retrieve(request, question_id)

    @extend_schema(request=FileSerializer, responses={201: QuestionSerializer})
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def pictures(self, request: Request, question_id: int) -> Response:
        """Add a picture below the stem."""
        question = access.taught_question(self.user, question_id)
        attach_picture(question, read_picture(self.body(FileSerializer).data), author=self.user)
        return Response(QuestionSerializer(question).data, status=201)

    @extend_schema(request=RevisionSerializer, responses={202: PreviewJobSerializer})
    @action(["post"], detail=True)
    def previews(self, request: Request, question_id: int) -> Response:
        """Preview whose scores a revision would change."""
        question = access.taught_question(self.user, question_id)
        job = start_preview(question, **self.body(RevisionSerializer), teacher=self.user)
        return Response(PreviewJobSerializer(job).data, status=202)

    @extend_schema(request=NewTrialSerializer, responses={202: TrialJobSerializer})
    @action(["post"], detail=True)
    def trials(self, request: Request, question_id: int) -> Response:
        """Try a made-up answer against the rubric."""
        question, given = access.taught_question(self.user, question_id), self.body(NewTrialSerializer)
        check_spec(spec := given.get("spec", question.rubric.spec))
        if "text" in given:
            job = trials.start_trial(spec, given["text"], teacher=self.user)
        else:
            job = trials.start_self_check(spec, teacher=self.user)
        return Response(TrialJobSerializer(job).data, status=202)


class TrialViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = TrialJobSerializer

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll a trial."""
        return Response(TrialJobSerializer(own_job(self.user, job_id, trials.run_trials)).data)


class PreviewViewSet(ViewSet):
    lookup_url_kwarg, lookup_value_converter = "job_id", "uuid"
    serializer_class = PreviewJobSerializer

    def retrieve(self, request: Request, job_id: UUID) -> Response:
        """Poll a preview."""
        job = own_job(self.user, job_id, run_preview)
        access.taught_question(self.user, job.arguments["question_id"])
        return Response(PreviewJobSerializer(job).data)
