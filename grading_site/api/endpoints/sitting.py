"""A student sits an exam."""

from string import ascii_uppercase
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.fields import EnumField

from grading_site.accounts.users import join_course
from grading_site.api import shuffled
from grading_site.api.endpoints.exams import picture_ids
from grading_site.api.endpoints.structure import MaterialSerializer, SectionSerializer
from grading_site.api.serializers import ModelSerializer, Serializer, TextField, TimeField
from grading_site.api.viewsets import DOWNLOAD, NO_CONTENT, ViewSet
from grading_site.attempts import access, actions
from grading_site.attempts.deadlines import refresh_attempt
from grading_site.attempts.models import Answer, Attempt
from grading_site.attempts.paper import StudentPaper
from grading_site.attempts.shuffling import paper_for
from grading_site.attempts.timetable import Stage, timetable
from grading_site.exams.models import Question
from grading_site.exams.pictures import picture_response
from grading_site.lanes import ARRIVED


class AttemptSerializer(ModelSerializer):
    deadline = TimeField(allow_null=True)

    class Meta:
        model = Attempt
        fields = ["id", "exam_id", "started_at", "deadline", "submitted_at"]


class MyExamSerializer(Serializer):
    id = serializers.IntegerField(source="exam.pk")
    course = TextField(source="exam.course.name")
    title = TextField(source="exam.title")
    stage = EnumField(Stage)
    opens_at = TimeField(source="exam.opens_at", allow_null=True)
    closes_at = TimeField(allow_null=True)
    homework = serializers.BooleanField(source="exam.homework")
    due_at = TimeField(allow_null=True)
    late = serializers.BooleanField(help_text="It was handed in late, or would be now.")
    attempt = AttemptSerializer(allow_null=True)


class WrittenSerializer(Serializer):
    """With the question's `layout` as it was read, the text follows options and blanks that have moved since."""

    question_id = serializers.IntegerField()
    text = TextField()
    layout = serializers.IntegerField(write_only=True, default=None, allow_null=True)
    uncounted = serializers.ChoiceField(Answer.Uncounted.choices, allow_blank=True, read_only=True)


class PaperItemSerializer(ModelSerializer):
    """A question as a student sees it, with nothing from its key or rubric."""

    number = serializers.IntegerField(source="position")
    section_id = serializers.IntegerField(allow_null=True)
    material_id = serializers.IntegerField(allow_null=True)
    options = serializers.SerializerMethodField(help_text="Each option's letter and text.")
    options_html = serializers.ListField(child=TextField())
    picture_ids = serializers.SerializerMethodField()
    layout = serializers.SerializerMethodField(help_text="Changes when options or blanks move. Send it back.")

    class Meta:
        model = Question
        fields = ["id", "number", "label", "full_label", "section_id", "material_id", "type", "prompt", "prompt_html"]
        fields += ["options", "options_html", "blanks", "max_score", "picture_ids", "layout"]

    def get_options(self, question: Question) -> list[list[str]]:
        return [list(pair) for pair in zip(ascii_uppercase, question.options, strict=False)]

    def get_layout(self, question: Question) -> int:
        return shuffled.layout_of(question)

    def get_picture_ids(self, question: Question) -> list[int]:
        material = question.material.html if question.material else ""
        return picture_ids("".join([material, question.prompt_html, *question.options_html]), question, self.context)


class PaperSerializer(Serializer):
    """Each section and material comes once, and its questions name it."""

    sections = SectionSerializer(many=True)
    materials = MaterialSerializer(many=True)
    questions = PaperItemSerializer(many=True, default=list)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        questions = instance.get("questions", [])
        sections = dict.fromkeys(question.section for question in questions if question.section)
        materials = dict.fromkeys(question.material for question in questions if question.material)
        return super().to_representation(instance | {"sections": list(sections), "materials": list(materials)})


class SittingSerializer(PaperSerializer):
    """A student gets the paper and the answers only while writing, and after release."""

    attempt = AttemptSerializer()
    instructions = TextField(default="")
    answers = WrittenSerializer(many=True, default=list)


class SaveSerializer(Serializer):
    answers = WrittenSerializer(many=True, default=list)
    submit = serializers.BooleanField(default=False)


class ReceiptSerializer(Serializer):
    """An outcome for each answer sent. Text that did not become the answer is kept for the teacher."""

    attempt = AttemptSerializer()
    outcomes = serializers.ListField(child=EnumField(actions.Outcome))


class JoinSerializer(Serializer):
    code = TextField()
    new_password = TextField(default="")


def with_paper(attempt: Attempt) -> dict[str, Any]:
    exam, answers = attempt.exam, attempt.answers.order_by("pk")
    return {"attempt": attempt, "instructions": exam.instructions, "questions": list(exam.paper()), "answers": answers}


def _sitting(attempt: Attempt) -> Response:
    attempt = refresh_attempt(attempt.pk)
    if not access.may_see_questions(attempt):
        return Response(SittingSerializer({"attempt": attempt}).data)
    own = with_paper(attempt)
    questions = paper_for(attempt, StudentPaper(attempt.exam, own["questions"])).questions
    shown = {"questions": questions, "answers": shuffled.shown_answers(own["answers"], questions)}
    return Response(SittingSerializer(own | shown).data)


class SittingViewSet(ViewSet):
    @extend_schema(request=JoinSerializer, responses=NO_CONTENT)
    @action(["post"], detail=False)
    def join(self, request: Request) -> Response:
        """Join a course that invited me."""
        join_course(self.user, **self.body(JoinSerializer))
        return Response(status=204)

    @extend_schema(responses=MyExamSerializer(many=True))
    @action(detail=False)
    def exams(self, request: Request) -> Response:
        """List my exams."""
        return self.page(MyExamSerializer, timetable(self.user))

    @extend_schema(request=None, responses=SittingSerializer)
    @action(["post"], detail=False, url_path="exams/<int:exam_id>/start")
    def start(self, request: Request, exam_id: int) -> Response:
        """Start an exam."""
        exam, student = access.own_exam(self.user, exam_id)
        return _sitting(actions.start_attempt(exam, student=student))

    @extend_schema(responses=SittingSerializer)
    @action(detail=False, url_path="attempts/<int:attempt_id>")
    def attempt(self, request: Request, attempt_id: int) -> Response:
        """Read my attempt."""
        return _sitting(access.own_attempt(self.user, attempt_id))

    @extend_schema(request=SaveSerializer, responses=ReceiptSerializer)
    @attempt.mapping.patch
    def save(self, request: Request, attempt_id: int) -> Response:
        """Save answers, or submit."""
        attempt, given = access.own_attempt(self.user, attempt_id), self.body(SaveSerializer)
        edits = shuffled.stored_edits(attempt, [actions.Edit(**each, writer="api") for each in given["answers"]])
        saved = actions.save_answers(attempt, edits, submit=given["submit"], arrived=request.META.get(ARRIVED))
        attempt.refresh_from_db()
        return Response(ReceiptSerializer({"attempt": attempt, "outcomes": saved.outcomes}).data)

    @extend_schema(responses=DOWNLOAD)
    @action(detail=False, url_path="pictures/<int:picture_id>")
    def picture(self, request: Request, picture_id: int) -> HttpResponseBase:
        """Download a picture of my paper."""
        return picture_response(access.visible_picture(self.user, pk=picture_id))
