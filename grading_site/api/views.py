"""The pages about the API: one's own tokens, and the schema with its browser."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiJsonRenderer2, OpenApiYamlRenderer
from drf_spectacular.views import SpectacularAPIView

from grading_site.accounts.access import signed_in
from grading_site.api.tokens import create_token, live_tokens, revoke_token


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    secret = create_token(user, name=request.POST.get("name", "")) if request.method == "POST" else None
    return render(request, "api/tokens.html", {"tokens": live_tokens(user), "secret": secret})


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    revoke_token(get_object_or_404(live_tokens(signed_in(request)), pk=token_id))
    return redirect("api:tokens")


class Schema(SpectacularAPIView):
    renderer_classes = [OpenApiJsonRenderer2, OpenApiJsonRenderer, OpenApiYamlRenderer]
    throttle_scope = "schema"
