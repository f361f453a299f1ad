"""A teacher's earlier questions, and the marks that they bring."""

from functools import partial

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from grading_site.api.endpoints.questions import QuestionSerializer
from grading_site.api.serializers import IdField, Serializer, TextField, serializer_for
from grading_site.api.viewsets import ViewSet
from grading_site.exams.access import taught_exam, taught_question
from grading_site.exams.models import Question
from grading_site.exams.reusing import reuse_questions
from grading_site.files.limits import MAX_QUESTIONS
from grading_site.grading.reuse.actions import use_earlier_marks
from grading_site.grading.reuse.search import describe, search
from grading_site.grading.reuse.sources import EarlierMarks, earlier_marks


class EarlierQuestionFilter(Serializer):
    q = TextField(required=False, help_text="Words that must all be in the stem, the material or a tag.")
    type = serializers.ChoiceField(Question.Type.values, required=False)
    course_id = IdField(required=False)


class EarlierQuestionSerializer(Serializer):
    """A question as it was last set, with all its parts."""

    id = serializers.IntegerField(source="question.pk")
    exam_id = serializers.IntegerField(source="question.exam_id")
    parts = QuestionSerializer(many=True)
    exams = serializers.IntegerField(help_text="How many of your other exams have it.")
    marks = serializers.IntegerField(help_text="How many marked answers it brings.")
    in_paper = serializers.BooleanField()


class ReuseSerializer(Serializer):
    question_ids = serializers.ListField(child=IdField(), max_length=MAX_QUESTIONS)


class UseSerializer(Serializer):
    used = serializers.BooleanField()


class EarlierQuestionViewSet(ViewSet):
    serializer_class = EarlierQuestionSerializer

    @extend_schema(parameters=[EarlierQuestionFilter])
    def list(self, request: Request, exam_id: int) -> Response:
        """Search the questions of your other exams."""
        exam = taught_exam(self.user, exam_id)
        found = search(exam, self.user, **self.query(EarlierQuestionFilter))
        return self.page(EarlierQuestionSerializer, found, partial(describe, exam, self.user))

    @extend_schema(request=ReuseSerializer, responses={201: ReuseSerializer})
    def create(self, request: Request, exam_id: int) -> Response:
        """Add earlier questions to the paper. The reply has the new questions' ids."""
        exam = taught_exam(self.user, exam_id)
        added = reuse_questions(exam, self.body(ReuseSerializer)["question_ids"], author=self.user)
        return Response({"question_ids": [question.pk for question in added]}, status=201)


class EarlierMarksViewSet(ViewSet):
    lookup_url_kwarg = "question_id"
    serializer_class = serializer_for(EarlierMarks)

    @action(detail=True, url_path="earlier-marks")
    def earlier_marks(self, request: Request, question_id: int) -> Response:
        """Count the marked answers of earlier exams that a question learns from."""
        question = taught_question(self.user, question_id)
        found = earlier_marks(question.exam, [question], self.user).get(question.pk, EarlierMarks())
        return Response(self.serializer_class(found).data)

    @extend_schema(request=UseSerializer)
    @earlier_marks.mapping.put
    def switch(self, request: Request, question_id: int) -> Response:
        """Use them, or stop using them."""
        use_earlier_marks(taught_question(self.user, question_id), **self.body(UseSerializer), teacher=self.user)
        return self.earlier_marks(request, question_id)
