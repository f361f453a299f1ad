"""What the editor asks of the server."""

from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.http import require_POST

from grading_site.richtext.cleaning import check_size
from grading_site.richtext.latex import split_formulas, to_mathml
from grading_site.richtext.omml import from_omml
from grading_site.richtext.tree import parse


@require_POST
def formulas(request: HttpRequest) -> JsonResponse:
    """Draw each `latex` formula, each Word equation in `omml`, and the dollar formulas in each `text`."""
    if not getattr(request.user, "teaches", False):
        raise Http404
    latex, equations, texts = (request.POST.getlist(name) for name in ("latex", "omml", "text"))
    check_size("".join(equations + latex + texts))
    return JsonResponse(
        {
            "latex": [to_mathml(source, block=request.POST.get("block") == "true") for source in latex],
            "omml": ["".join(map(from_omml, parse(equation))) for equation in equations],
            "text": [list(split_formulas(text)) for text in texts],
        }
    )
