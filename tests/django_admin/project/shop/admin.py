from django.contrib import admin
from import_export.admin import ExportMixin

from .models import Customer, Order

admin.site.register(Customer, search_fields=["name"])


@admin.register(Order)
class OrderAdmin(ExportMixin, admin.ModelAdmin):
    list_display = ("number", "customer", "status", "total")
    list_filter = ("status",)
    list_per_page = 15
    search_fields = ("number",)
    autocomplete_fields = ("customer",)
