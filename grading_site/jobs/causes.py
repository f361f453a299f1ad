"""Why a language resource could not be fetched, and what to do about it, for the terminal and for the page."""

from django.utils.translation import gettext_lazy as _

from termsim_engine.lexicons.problems import Cause

CAUSES = {
    Cause.UNREACHABLE: _("No source could be reached. Check the internet connection."),
    Cause.STALLED: _("The source stopped sending. What has arrived is kept, and the next try goes on from there."),
    Cause.PROXY: _("The proxy did not pass the request on. Start it, or switch it off in the system's settings."),
    Cause.CERTIFICATE: _(
        "The source's certificate is not trusted. Check this computer's date, and whether the network wants a sign-in."
    ),
    Cause.REFUSED: _("The source refused the request, or does not have the file."),
    Cause.WEB_PAGE: _("A web page came instead of the file. The network may want you to sign in first, in a browser."),
    Cause.CHANGED: _("The source sent another file than the expected one, so it was not used."),
    Cause.NOT_IN_FOLDER: _("The chosen folder does not hold a whole copy of it."),
    Cause.DISK_FULL: _("The disk is too full. Free some space, or set CAIFEN_RESOURCES to a folder on another disk."),
    Cause.UNWRITABLE: _("The resources folder cannot be written to. Check its permissions and its free space."),
    Cause.LIBRARY: _(
        "A library could not be loaded. On Windows, install Microsoft's Visual C++ Redistributable; "
        "otherwise install Caifen again. The download is kept."
    ),
    Cause.CONVERSION: _(
        "The model could not be converted. That needs about 2 GB of free memory. The download is kept."
    ),
}
