from django.conf import settings
from django.db import models

CHINESE = {
    **{"customer": "客户", "name": "名称", "email": "邮箱", "order": "订单", "number": "订单号", "status": "状态"},
    **{"total": "金额", "due": "到期日", "note": "备注", "New": "新建", "Paid": "已付款", "Shipped": "已发货"},
    **{"customers": "客户", "orders": "订单"},
}


def say(word):
    return CHINESE[word] if settings.LANGUAGE_CODE == "zh-hans" else word


class Customer(models.Model):
    name = models.CharField(say("name"), max_length=100)
    email = models.EmailField(say("email"))

    class Meta:
        ordering = ("name",)
        verbose_name, verbose_name_plural = say("customer"), say("customers")

    def __str__(self):
        return self.name


class Order(models.Model):
    STATES = tuple((state.lower(), say(state)) for state in ("New", "Paid", "Shipped"))

    number = models.CharField(say("number"), max_length=30, unique=True)
    customer = models.ForeignKey(Customer, models.PROTECT, verbose_name=say("customer"))
    status = models.CharField(say("status"), max_length=10, choices=STATES, default="new")
    total = models.DecimalField(say("total"), max_digits=10, decimal_places=2)
    due = models.DateField(say("due"))
    note = models.TextField(say("note"), blank=True)

    class Meta:
        ordering = ("number",)
        verbose_name, verbose_name_plural = say("order"), say("orders")

    def __str__(self):
        return self.number
