"""Chromium's command line, beside Playwright's part of it, which turns off updates, sync and crash reports."""

# Chromium reads only the last --disable-features, so ours repeats Playwright's. A test keeps the two in step.
_OFF_FOR_PLAYWRIGHT = (
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
    "ThirdPartyStoragePartitioning",
    "msEdgeUpdateLaunchServicesPreferredVersion",
    "msForceBrowserSignIn",
)
_OFF_FOR_US = (
    # Describes each page's forms to Google.
    "AutofillServerCommunication",
    "Translate",
    # Sends a request once its page is gone, where no step answers for it and a batch's next row gets its cookies.
    "FetchLaterAPI",
    # After each input, holds the page's tasks back until the next paint, and so our questions too.
    "DeferRendererTasksAfterInput",
    # Sets up a frame's host and debugging sessions anew for each document, which adds 20 ms to a navigation.
    "RenderDocument",
    # The address bar's drop-downs are pages too, which each new context would spend time loading.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
)

# For a browser whose contexts each have a proxy of their own.
NO_PROXY = "--no-proxy-server"
SWITCHES = (
    f"--disable-features={','.join(_OFF_FOR_PLAYWRIGHT + _OFF_FOR_US)}",
    # Pages reach the network through their context's guard. The browser's own services reach nothing.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # The headless shell's name for it.
    "--disable-domain-reliability",
    # An error page that reloads itself sends its request again.
    "--disable-auto-reload",
)

# A profile's proxy is the whole browser's, so its own services would get out. Chromium never connects to port 1.
_NOWHERE = "https://nowhere.invalid:1/"
FOR_PROFILE = (
    f"--component-updater=url-source={_NOWHERE}",
    f"--gaia-url={_NOWHERE}",
    f"--gcm-checkin-url={_NOWHERE}",
)
