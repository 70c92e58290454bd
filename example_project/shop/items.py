from dataclasses import dataclass


@dataclass
class Product:
    sku: str
    name: str
    price: str
